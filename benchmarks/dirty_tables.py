"""Made-up tables whose true pairs are known: Faker's values, copied with the usual slips."""

from __future__ import annotations

import random
from functools import cache
from string import ascii_uppercase

from faker import Faker

Record = dict[str, str]
Pairs = set[tuple[int, int]]

# Each kind's locale, and the Faker method behind each column.
_FAKED = {
    "people": (
        "en_US",
        {
            "first": "first_name",
            "last": "last_name",
            "born": "date",
            "street": "street_address",
            "city": "city",
            "sex": "passport_gender",
        },
    ),
    "companies": ("en_GB", {"name": "company", "city": "city", "phone": "phone_number"}),
    "addresses": ("de_DE", {"street": "street_address", "zip": "postcode", "city": "city"}),
    "chinese": (
        "zh_CN",
        {"姓名": "name", "单位": "company", "地址": "address", "电话": "phone_number"},
    ),
}
KINDS = *_FAKED, "products"
_POOL = 20_000  # values drawn for a column: Faker is too slow to fill a large table


@cache
def _pool(locale: str, method: str, size: int) -> list[str]:
    faker = Faker(locale)
    faker.seed_instance(0)
    random.seed(0)  # a few of its methods use the global generator
    return [getattr(faker, method)() for _ in range(size)]


def _things(kind: str, count: int, chance: random.Random) -> list[Record]:
    if kind == "products":
        return _products(count, chance)
    locale, methods = _FAKED[kind]
    pools = {name: _pool(locale, method, min(count, _POOL)) for name, method in methods.items()}
    return [{name: chance.choice(pool) for name, pool in pools.items()} for _ in range(count)]


def _products(count: int, chance: random.Random) -> list[Record]:
    """Return families of products, whose variants differ in their model code or their size."""
    brands, words = _pool("en_US", "last_name", 60), _pool("en_US", "word", 2000)
    products: list[Record] = []
    while len(products) < count:
        brand, price = chance.choice(brands), chance.randrange(10, 900)
        line = f"{brand} {' '.join(chance.sample(words, 2))} {chance.choice(words[:40])}"
        series, first = "".join(chance.choices(ascii_uppercase, k=2)), chance.randrange(10, 90)
        unit, by_size = chance.choice(["GB", " ml", " inch", "W"]), chance.random() < 0.5
        for step, size in enumerate(chance.sample(range(8, 129, 8), chance.randint(1, 4))):
            variant = f"{size}{unit}" if by_size else f"{series}-{first + step}0"
            cost = f"{price + chance.randrange(4) * 10}.99"
            products.append({"name": f"{line} {variant}", "brand": brand, "price": cost})
    return chance.sample(products, count)


def _slipped(text: str, other: str, chance: random.Random) -> str:
    at, words = chance.randrange(len(text)), text.split()
    slips = {
        text: 60,
        "": 10,
        other: 6,
        text[:at] + chance.choice(other) + text[at + 1 :]: 8,
        text[:at] + text[at + 1 :]: 5,
        text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :]: 4,
        " ".join(words[:-1]) or text[0]: 4,
        " ".join(reversed(words)).upper() + ".": 3,
    }
    slips[text] = 60  # a slip that changes nothing took its place
    return chance.choices(list(slips), list(slips.values()))[0]


def _copy(thing: Record, things: list[Record], chance: random.Random) -> Record:
    return {name: _slipped(thing[name], chance.choice(things)[name], chance) for name in thing}


def two_tables(kind: str, rows: int, shared: float) -> tuple[list[Record], list[Record], Pairs]:
    """Return two tables, of which this share of the rows have a partner, and the true pairs."""
    chance, both = random.Random(0), int(rows * shared)
    things = _things(kind, 2 * rows - both, chance)
    order = chance.sample(range(rows - both, len(things)), rows)
    right = [_copy(things[number], things, chance) for number in order]
    return things[:rows], right, {(number, at) for at, number in enumerate(order) if number < rows}


def one_table(kind: str, rows: int, copied: float) -> tuple[list[Record], list[int]]:
    """Return a table of which this share of the rows are copies, and the thing that each row is."""
    chance = random.Random(0)
    things = _things(kind, rows - int(rows * copied), chance)
    sources = chance.choices(range(len(things)), k=rows - len(things))
    table = things + [_copy(things[number], things, chance) for number in sources]
    return table, [*range(len(things)), *sources]
