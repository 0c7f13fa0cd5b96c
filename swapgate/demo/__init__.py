"""`swapgate demo`: scripted applications and models around the real product."""
