"""What a chat model is asked, and how much a model writes. Nothing here imports torch."""

GENERATION_FORMAT = 1
PROMPTS = (
    "What is the capital of France?",
    "How many legs does a spider have?",
    "Write one sentence about the sea.",
)
ANSWER_TOKENS = 200
SAMPLE_TOKENS, SAMPLES_AT_ONCE = 96, 64
