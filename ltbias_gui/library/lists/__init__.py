"""Where entries come from: imported lists and the user's chats."""
