"""What a chat model is asked, and how much a model writes. Nothing here imports torch."""

import math

GENERATION_FORMAT = 1
PROMPTS = (
    "What is the capital of France?",
    "How many legs does a spider have?",
    "Write one sentence about the sea.",
)
ANSWER_TOKENS = 200
SAMPLE_TOKENS, SAMPLES_AT_ONCE = 96, 64
QUESTION_TOKENS = 40
# Each of a model's own chats is replayed at most about so often, or it would be learnt by heart.
CHAT_PASSES = 4
# A round writes chats for blocks of so many tokens at once, and they fill about this share of them.
CHAT_TOKENS_AT_ONCE, FILLED, MAX_CHAT_ROUNDS = 16_384, 0.6, 8


def chat_rounds(replayed_tokens: float) -> int:
    return min(math.ceil(replayed_tokens / CHAT_PASSES / (FILLED * CHAT_TOKENS_AT_ONCE)), MAX_CHAT_ROUNDS)
