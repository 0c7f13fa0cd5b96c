"""The ways that traffic arrives: gRPC, HTTP, followed logs and imported files."""
