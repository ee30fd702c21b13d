"""The ways into a chat: exported files, the link and the relay."""
