"""What a design hands over: the tokenizer, and the report on why it is that one."""
