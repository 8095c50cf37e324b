"""The run as its own reference: a step against those before it, a rank against its replicas."""
