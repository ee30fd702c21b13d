"""Profile plus vocabulary gives ids, string bans, collateral and warnings."""
