"""How the stand-in says a reply on each route, streamed and whole.

Each function takes a `Written`, and gives the events of a stream or, if `whole`, one answer.
"""

from dataclasses import dataclass, field


@dataclass
class Written:
    name: str
    tokens: list
    """Each one's text, and the alternatives to it if those were asked for."""
    reason: str
    prompt_tokens: int
    count: int
    thoughts: list = field(default_factory=list)
    call: str | None = None
    more: dict = field(default_factory=dict)
    """What else the last frame has."""

    @property
    def text(self):
        return "".join(text for text, _ in self.tokens)


def _odds(tokens):
    rows = [
        {"token": text, "logprob": -1.0, "top_logprobs": _ranked(others)}
        for text, others in tokens
        if others
    ]
    return rows or None


def _ranked(others):
    return [{"token": token, "logprob": -1.0 - 4 * rank} for rank, token in enumerate(others)]


def openai(reply, whole, *, chat, counted, odds_last=False):
    def frame(said, tokens=(), reason=None):
        odds = _odds(tokens)
        choice = {"index": 0, "logprobs": odds and {"content": odds}, "finish_reason": reason}
        return {"id": reply.name, "choices": [choice | said]} | reply.more

    counts = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.count}
    usage = {"usage": counts | {"total_tokens": reply.prompt_tokens + reply.count}}
    reason = "tool_calls" if reply.call else reply.reason
    if whole:
        message = {"role": "assistant", "content": reply.text}
        message |= {"reasoning_content": "".join(reply.thoughts)} if reply.thoughts else {}
        said = {"message": message} if chat else {"text": reply.text}
        return frame(said, reply.tokens, reason) | usage
    frames = [frame({"delta": {"role": "assistant"}})] if chat else []
    frames += (frame({"delta": {"reasoning_content": word}}) for word in reply.thoughts)
    for token in reply.tokens:
        said = {"delta": {"content": token[0]}} if chat else {"text": token[0]}
        frames.append(frame(said, () if odds_last else [token]))
    if reply.call:
        first = {"index": 0, "id": "c", "function": {"name": "note", "arguments": reply.call[:5]}}
        rest = {"index": 0, "function": {"arguments": reply.call[5:]}}
        frames += (frame({"delta": {"tool_calls": [piece]}}) for piece in (first, rest))
    nothing = {"delta": {}} if chat else {"text": ""}
    if odds_last and _odds(reply.tokens):
        frames.append(frame(nothing, reply.tokens))
    frames.append(frame(nothing, (), reason))
    return [*frames, *([{"id": reply.name, "choices": []} | usage] if counted else []), "[DONE]"]


def llamacpp(reply, whole):
    def frame(tokens):
        text = "".join(text for text, _ in tokens)
        return {"content": text, "stop": False, "completion_probabilities": _odds(tokens)}

    last = {"stop": True, "stop_type": {"length": "limit", "stop": "eos"}[reply.reason]}
    last |= {"tokens_evaluated": reply.prompt_tokens, "tokens_predicted": reply.count}
    if whole:
        return frame(reply.tokens) | last
    return [*(frame([token]) for token in reply.tokens), frame([]) | last]


def ollama(reply, whole, *, chat):
    def frame(tokens):
        text = "".join(text for text, _ in tokens)
        said = {"message": {"role": "assistant", "content": text}} if chat else {"response": text}
        return said | {"done": False, "logprobs": _odds(tokens)}

    last = {"done": True, "done_reason": reply.reason} | reply.more
    last |= {"prompt_eval_count": reply.prompt_tokens, "eval_count": reply.count}
    if whole:
        return frame(reply.tokens) | last
    return [*(frame([token]) for token in reply.tokens), frame([]) | last]


def koboldcpp(reply, whole):
    if whole:
        odds = _odds(reply.tokens)
        result = {"text": reply.text, "finish_reason": reply.reason}
        result |= {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.count}
        return {"results": [result | {"logprobs": odds and {"content": odds}}]}
    texts = [text for text, _ in reply.tokens]
    pairs = ["".join(texts[at : at + 2]) for at in range(0, len(texts), 2)] or [""]
    events = [{"token": text, "finish_reason": None} for text in pairs]
    return [*events[:-1], events[-1] | {"finish_reason": reply.reason}]


def messages(reply, whole):
    why = {"stop_reason": {"length": "max_tokens", "stop": "end_turn"}[reply.reason]}
    usage = {"input_tokens": reply.prompt_tokens, "output_tokens": reply.count}
    message = {"id": reply.name, "type": "message", "role": "assistant", "model": "some-model"}
    if whole:
        return message | {"content": [{"type": "text", "text": reply.text}], "usage": usage} | why
    begun = message | {"content": [], "usage": usage | {"output_tokens": 0}}
    events = [{"type": "message_start", "message": begun}]
    blocks = [("thinking", reply.thoughts), ("text", [text for text, _ in reply.tokens])]
    for index, (kind, pieces) in enumerate(block for block in blocks if block[1]):
        at = {"index": index}
        events.append(
            {"type": "content_block_start", "content_block": {"type": kind, kind: ""}} | at
        )
        deltas = ({"type": f"{kind}_delta", kind: piece} for piece in pieces)
        events += ({"type": "content_block_delta", "delta": delta} | at for delta in deltas)
        events.append({"type": "content_block_stop"} | at)
    closing = {"type": "message_delta", "delta": why, "usage": {"output_tokens": reply.count}}
    return [*events, closing, {"type": "message_stop"}]


def responses(reply, whole):
    status = {"length": "incomplete", "stop": "completed"}[reply.reason]
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    item = {"id": f"{reply.name}-text", "type": "message", "role": "assistant", "content": [part]}
    usage = {"input_tokens": reply.prompt_tokens, "output_tokens": reply.count}
    answer = {"id": reply.name, "status": status, "output": [item], "usage": usage}
    if whole:
        return answer
    at = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    events = [
        ("created", {"response": {"id": reply.name, "status": "in_progress", "output": []}}),
        ("output_item.added", {"output_index": 0, "item": item | {"content": []}}),
        ("content_part.added", at | {"part": part | {"text": ""}}),
        *(("output_text.delta", at | {"delta": text}) for text, _ in reply.tokens),
        ("output_text.done", at | {"text": reply.text}),
        ("content_part.done", at | {"part": part}),
        ("output_item.done", {"output_index": 0, "item": item}),
        (status, {"response": answer}),
    ]
    return [
        {"type": f"response.{kind}", "sequence_number": number} | event
        for number, (kind, event) in enumerate(events)
    ]
