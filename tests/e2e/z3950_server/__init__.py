"""The Z39.50 server, as YAZ's clients and a client that writes its own messages meet it."""
