"""The network: a backbone under the dropout head."""
