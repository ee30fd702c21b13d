"""What each program makes of an export, by that program's own parsing rules."""

import json
import re


def received(destination, export):
    """The bias for each id, and the banned strings (None where they travel as ids)."""
    extras = {extra.title: extra.text for extra in export.extras}
    text = export.content.decode()
    match destination.format:
        case "sillytavern-chat":
            return sillytavern_ids(json.loads(text)), []
        case "sillytavern-text":
            preset = json.loads(text)
            lines = [line for line in preset["banned_tokens"].split("\n") if line]
            assert all(line[0] == '"' == line[-1] for line in lines)
            return sillytavern_ids(preset["logit_bias"]), [line[1:-1] for line in lines]
        case "risuai":
            rows = json.loads(text)
            return once((re.fullmatch(r"\[\[(\d+)]]", key)[1], bias) for key, bias in rows), []
        case "kobold-lite":
            box = extras.get("Phrase / Word Ban (Anti-Slop)")
            assert not box or "\n" not in box
            strings = box.replace("\\n", "\n").split("||$||") if box else []
            return once(json.loads(text).items()), strings
        case "mikupad":
            document = {key: json.loads(value) for key, value in json.loads(text).items()}
            powers = once((r["ids"][0], r["power"]) for r in document["logitBias"]["bias"].values())
            if document["endpointAPI"] == 0:  # its llama.cpp API
                powers = {id: -100 if power < -99 else power / 10 for id, power in powers.items()}
            return powers, json.loads(extras.get("Banned Strings", "[]"))
        case "open-webui":
            pairs = (pair.split(":") for pair in text.split(",") if text)
            return once((id, int(bias)) for id, bias in pairs), []
        case "textgen-webui":
            return once((id, -100) for id in text.split(",") if text), []
        case "llamacpp-flags":
            words = text.split()
            assert set(words[::2]) <= {"--logit-bias"}
            pairs = (re.fullmatch(r"(\d+)([-+].+)", word).groups() for word in words[1::2])
            return once((id, float(bias)) for id, bias in pairs), []
        case "transformers":
            rows = json.loads(text).get("sequence_bias", [])
            assert all(type(bias) is float for _, bias in rows)
            return once((id, bias) for (id,), bias in rows), None
        case "llamacpp" | "ik-llamacpp":
            body = json.loads(text)
            return once(body["logit_bias"]), body.get("banned_strings", [])
    body = json.loads(text)
    field = {"koboldcpp": "banned_tokens", "tabby": "banned_strings", "vllm": "bad_words"}
    return once(body["logit_bias"].items()), body.get(field.get(destination.format), [])


def reasons(export):
    return {loss.entry: loss.reason for loss in export.outcome.losses}


def sillytavern_ids(rows):
    return once((id, row["value"]) for row in rows for id in json.loads(row["text"]))


def once(pairs):
    """llama.cpp adds up an id that is listed twice, so no export may repeat one."""
    pairs = [(int(id), bias) for id, bias in pairs]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)
