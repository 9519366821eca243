"""The MCP door. What is offered is in `tool_sets`; the rest serves any tool set."""
