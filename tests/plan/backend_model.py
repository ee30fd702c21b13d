"""What each server does with a request, written from its source and sharing no code with ltbias's
planner or its table of servers. It is given only a tokenizer, ids, strings and expressions."""

import re
import string

DUMMY_SPACE = {"mistral-v1", "mistral-v3", "mistral-v7"}
MOST_IDS = {"koboldcpp": 512, "vllm": 1024, "openai": 1024}
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Server:
    def __init__(self, name, vocabulary, *, hybrid=False):
        self.name, self.vocabulary, self.hybrid = name, vocabulary, hybrid

    def stops(self, sentence, span, biases, strings, expressions):
        """Whether the sentence can't be written, because of something within `span`."""
        ids = self.vocabulary.encode(sentence)
        start, end = (len(sentence[:at].encode()) for at in span)
        inside, offset = [], 0
        for place, token in enumerate(ids):
            size = len(self.vocabulary.tokens[token])
            if offset < end and offset + size > start:
                inside.append(place)
            offset += size
        taken = list(biases.items())[: MOST_IDS.get(self.name)]
        if any(bias <= -20 and token in [ids[place] for place in inside] for token, bias in taken):
            return True
        by_name = getattr(self, self.name.replace("-", "_"), None)
        return bool(by_name and by_name(sentence, ids, inside, strings, expressions))

    def tokenize(self, text):
        lead = " " if self.vocabulary.key in DUMMY_SPACE else ""
        return self.vocabulary.encode(lead + text)

    def tabby(self, sentence, ids, inside, strings, expressions):
        return any(text.lower() in sentence.lower() for text in strings)

    def ik_llamacpp(self, sentence, ids, inside, strings, expressions):
        lower = sentence.translate(ASCII_LOWER)
        found = [text.translate(ASCII_LOWER) in lower for text in strings]
        for expression in expressions:
            source, _, flags = expression[1:].rpartition("/")
            found.append(re.search(source.encode(), sentence.encode(), re.I if flags else 0))
        return any(found) and not self.hybrid

    def koboldcpp(self, sentence, ids, inside, strings, expressions):
        pieces = [self.vocabulary.tokens[ids[place]].lower() for place in inside]
        for text in (each.translate(ASCII_LOWER) for each in strings[:768]):
            if len(text.encode()) < 12 and len(self.tokenize(text)) == 1:
                if any(text.encode() in piece for piece in pieces):
                    return True
            elif text in sentence.translate(ASCII_LOWER) and not self.hybrid:
                return True
        return False

    def vllm(self, sentence, ids, inside, strings, expressions):
        banned = []
        for text in strings:
            bare, spaced = self.tokenize(text.lstrip()), self.tokenize(" " + text.lstrip())
            banned.append(bare)
            if spaced[0] != bare[0] and len(spaced) == len(bare):
                banned.append(spaced)
        assert len(banned) <= 128
        assert sum(map(len, banned)) <= 1024
        return any(ids[: place + 1][-len(each) :] == each for place in inside for each in banned)
