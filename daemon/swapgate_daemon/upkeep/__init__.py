"""What the store needs between commits: sealing, publishing, retention and shipping."""
