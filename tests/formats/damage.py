from hypothesis import strategies as st


@st.composite
def damaged(draw, text):
    """The text with a few characters in one place replaced."""
    first = draw(st.integers(0, len(text)))
    last = first + draw(st.integers(0, 3))
    return text[:first] + draw(st.text("019.-#@SGx \t\n,é²\0", max_size=2)) + text[last:]
