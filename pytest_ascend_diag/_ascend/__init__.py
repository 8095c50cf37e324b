"""Facts about Ascend that several skills need, each once."""
