"""From a Wikipedia dump to paragraphs, sentences and token shards."""
