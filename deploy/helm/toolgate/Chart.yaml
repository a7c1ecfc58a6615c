apiVersion: v2
name: toolgate
description: An MCP gateway that hands REST services to AI agents safely
type: application
version: 0.1.0
appVersion: 0.1.0
# The first release with the `sleep` hook on by default.
kubeVersion: '>=1.30.0-0'
