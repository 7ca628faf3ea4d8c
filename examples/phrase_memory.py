"""A two-way memory of questions and answers, which takes paraphrases and refuses the rest.

    pip install sentence-transformers
    python examples/phrase_memory.py [MODEL]

A radius is about vectors, not about meaning: the last question is the opposite of a stored one.
"""

import sys

from sentence_transformers import SentenceTransformer

import robam

PHRASES = {
    "When does the library open?": "The doors open at nine in the morning.",
    "How many books may I borrow?": "You may take up to twelve books home.",
    "How do I renew a loan?": "Loans are extended online, under My Account.",
    "Can I keep a book for longer?": "Loans are extended online, under My Account.",
    "What is the fine for a late return?": "Overdue items cost twenty cents a day.",
    "I have lost my card.": "The front desk issues a replacement card.",
    "Is there wireless internet?": "Wi-Fi is free, and needs no password.",
    "Where can I park my car?": "There is a garage behind the building.",
    "Can I print documents here?": "Printers are on the second floor.",
    "May I bring my dog?": "Only guide animals are allowed inside.",
    "Is there somewhere to eat?": "The cafe downstairs sells coffee and sandwiches.",
    "How do I subscribe to the newsletter?": "Send us your email address to get our news.",
}
QUESTIONS = [
    "What time does the library open in the morning?",
    "How many books am I allowed to take out?",
    "My card has gone missing",
    "Are dogs allowed?",
    "Where do I leave the car?",
    "Who won the world cup?",
    "How do I bake rye bread?",
    "Do you sell train tickets?",
    "How do I unsubscribe from the newsletter?",
]
ANSWERS = ["You will find a printer on floor two.", "Mount Everest is in Nepal."]


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "sentence-transformers/all-MiniLM-L6-v2"
    embed = SentenceTransformer(name, device="cpu").encode
    questions, answers = list(PHRASES), list(PHRASES.values())
    # A shared answer must be the very same vector, and a model's last digits depend on its batch.
    vectors = {answer: embed(answer) for answer in answers}
    bam = robam.BAM(distance="cosine").fit(embed(questions), [vectors[x] for x in answers])

    for side, cues, far in ("a", QUESTIONS, answers), ("b", ANSWERS, questions):
        result = bam.recall(**{side: embed(cues)})
        for cue, row in zip(cues, result.rows, strict=True):
            answer = "(refused)" if row["index"] is None else far[row["index"]]
            within = ", within its radius" if row["guaranteed"] else ""
            print(f"{cue}\n    {answer} [{row['distance']:.0f} degrees{within}]")


if __name__ == "__main__":
    main()
