"""A generated wiki in which towns and people share their words. It is just large enough to train every model."""

import random

SYLLABLES = ["bar", "den", "fol", "gir", "hul", "kem", "lor", "mav", "nis", "pon", "rud", "sev", "tal", "vor"]
WORDS = [(first + second).title() for first in SYLLABLES for second in SYLLABLES if first != second][:120]
GIVEN_NAMES = ["Anka", "Bodo", "Cora", "Dirk", "Elva", "Finn", "Gesa", "Hajo"]
AT_A_TOWN = ["She rented a flat in {}.", "The ferry sails to {} daily.", "They drove from {} at dawn."]
BY_A_PERSON = ["{} wrote a novel.", "In the end {} married a nurse.", "{} said that it was late."]


def person(number):
    return f"{GIVEN_NAMES[number // len(WORDS) % len(GIVEN_NAMES)]} {WORDS[number % len(WORDS)]}"


def generated_pages():
    chance, pages = random.Random(0), {}
    for word in WORDS:
        pages[word] = f"'''{word}''' is a town in the north.\n[[Category:Towns in Norland]]"
    pages[f"{WORDS[1]}, Norland"] = f"#REDIRECT [[{WORDS[1]}]]"
    for number in range(720):
        pages[person(number)] = f"'''{person(number)}''' is a writer.\n[[Category:1950 births]]"
    for number in range(1900):
        name = person(chance.randrange(720))
        sentences = [chance.choice(BY_A_PERSON).format(f"[[{name}]]")]
        for _ in range(6):
            sentences.append(chance.choice(AT_A_TOWN).format(f"[[{chance.choice(WORDS)}]]"))
            sentences.append(chance.choice(BY_A_PERSON).format(name.split()[1]))
        pages[f"Story {number}"] = " ".join(sentences)
    return pages
