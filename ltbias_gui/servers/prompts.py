"""What the model is asked, and how much it may write."""

_ROLE = (
    "You are the narrator of a roleplay. Write the next reply in vivid prose, with dialogue.\n\n"
)

PROMPTS = tuple(
    _ROLE + scene
    for scene in (
        "I push open the tavern door, soaked with rain. The elf who betrayed me three years ago "
        "is sitting by the fire. “You said you'd never come back here.”",
        "It is two in the morning and my rival from the academy is bandaging my arm. I ask her "
        "why she came back for me.",
        "The vampire lord has asked me to dance at his masked ball. I take his hand, with a "
        "silver knife hidden in my sleeve.",
        "I am a detective. The widow waits in my office, and I put her husband's ring on the "
        "desk between us. “Tell me where you really were.”",
        "The ship's reactor is failing. I find the captain alone on the bridge, and tell him "
        "that there is only one escape pod left.",
        "I step into the forest shrine at dusk and wake the spirit who has slept there for a "
        "thousand years. I ask her name.",
        "My best friend leaves town tomorrow. We sit on the roof, and I finally say what I have "
        "kept to myself since we were students.",
        "I am dragged before the bandit queen in chains. I lift my chin and offer her a deal "
        "that she won't like.",
    )
)
REPLY_TOKENS = 300

PROBE_PROMPT = "Continue this story.\n\nThe old sailor opened the door and"
PROBE_TOKENS = 8
THINKING_TOKENS = 400
"""For a model that reasons before it answers."""
CONTINUE = "Reply with only the next few words of this unfinished text:\n\n"
