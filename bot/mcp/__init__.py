"""The MCP server, through which coding agents ask the team."""
