"""Every feature, as a command and as a statement of Python.

In a command, {name} is a file of `Workshop.file`, and {options} those that train the model. A
statement has what those files hold under the same names, the model as `bam` and its file as `path`.
What either writes goes to `out`. A command is timed from start to exit, and a statement once its
files are loaded.
"""

from dataclasses import dataclass, replace

from data import Data, characters


@dataclass(frozen=True)
class Feature:
    title: str
    data: Data
    grows: str  # The field of `data` that the large input has ten times.
    command: str | None
    statement: str | None


TRAIN = "train {a} {b} {options} -o {out}", "robam.BAM(**options).fit(a, b).save(out)"
RECALL = (
    "recall {model} --a {cues} -o {out}.npy",
    "found = bam.recall(cues); found.index, found.outcome, found.b",
)
CERTIFY = "certify {model}", "bam.certify().guaranteed_flips"
EVALUATE = "evaluate {model}", "bam.evaluate()"
ADD = "add {model} {new_a} {new_b} -o {out}", "bam.add(new_a, new_b)"
REMOVE = "remove {model} --index 0 -o {out}", "bam.remove(index=0)"

HASHES = Data("random", 5000, form="packed", cues=10_000)
PICTURES = Data("script", len(characters()[0]) // 10, labels=False, cues=5000)
SHIFTED = replace(
    PICTURES, pairs=PICTURES.pairs - 1, method="lookup shifts=2"
)  # One is left to add.
GREYS = Data("grey", 500, width=784)
TEXT = Data("text", 2000, width=24, cues=10_000)
BITS = Data("random", 10, width=512, labels=False, cues=10_000)
NARROW = replace(BITS, width=40)
SOFTMAX = replace(BITS, pairs=300, width=256, cues=1000, method="exponential beta=0.5")
HEBBIAN = replace(BITS, width=200, method="hebbian")
MATRIX = replace(BITS, method="max-margin")
NETWORK = replace(BITS, method="same")


def training(method: str, data: Data = BITS, grows: str = "pairs") -> Feature:
    return Feature(f"train `{method}`", replace(data, method=method), grows, *TRAIN)


def predicting(title: str, data: Data) -> Feature:
    return Feature(title, data, "pairs", None, "bam.predict(cues)")


def with_option(title: str, data: Data, option: str, value: object) -> Feature:
    command = f"recall {{model}} --a {{cues}} --{option} {value} --json"
    return Feature(title, data, "pairs", command, f"bam.recall(cues, {option}={value}).neighbours")


FEATURES = {
    "train-lookup": Feature("train lookup, packed", HASHES, "pairs", *TRAIN),
    "train-hex": Feature("train lookup, hex", replace(HASHES, form="hex"), "pairs", *TRAIN),
    "train-grey": Feature("train lookup, 16 grey levels", GREYS, "pairs", *TRAIN),
    "train-text": Feature("train lookup, text", TEXT, "pairs", *TRAIN),
    "train-shifts": training("exponential shifts=2", PICTURES),
    "train-beta": training(SOFTMAX.method, SOFTMAX),
    "train-hebbian": training("hebbian", HEBBIAN, "width"),
    "train-multiple": training("multiple-training", NARROW, "width"),
    "train-genetic": training("genetic", NARROW, "width"),
    "train-max-tolerance": training("max-tolerance", NARROW, "width"),
    "train-perceptron": training("perceptron"),
    "train-pseudo-inverse": training("pseudo-inverse", replace(BITS, pairs=50, width=1024)),
    "train-max-margin": training("max-margin"),
    "train-sra": training("sra"),
    "train-same": training("same"),
    "train-noise-trained": training("noise-trained"),
    "train-detector": training("detector", replace(BITS, pairs=200)),
    "recall-one": Feature("recall one cue, packed", replace(HASHES, cues=1), "pairs", *RECALL),
    "recall-packed": Feature("recall, packed", HASHES, "cues", *RECALL),
    "recall-hex": Feature("recall, hex", replace(HASHES, form="hex"), "pairs", *RECALL),
    "recall-pictures": Feature("recall pictures", PICTURES, "pairs", *RECALL),
    "recall-moved": Feature("repair pictures", replace(PICTURES, damage="moved"), "pairs", *RECALL),
    "recall-grey": Feature("recall, 16 grey levels", GREYS, "pairs", *RECALL),
    "recall-text": Feature("recall text", TEXT, "pairs", *RECALL),
    "recall-beta": Feature("recall with `beta`", SOFTMAX, "pairs", *RECALL),
    "recall-matrix": Feature("recall, `max-margin`", MATRIX, "cues", *RECALL),
    "recall-deep": Feature("recall, `same`", NETWORK, "cues", *RECALL),
    "recall-top": with_option("the nearest 10", HASHES, "top", 10),
    "recall-within": with_option("all within 40 bits", HASHES, "within", 40),
    "predict-moved": predicting("predict, moved pictures", replace(PICTURES, damage="moved")),
    "predict-grey": predicting("predict, 16 grey levels", GREYS),
    "predict-text": predicting("predict text", TEXT),
    "classifier": Feature(
        "`Classifier`, fit and predict",
        GREYS,
        "pairs",
        None,
        "robam.Classifier().fit(a, b % 10).predict(cues)",
    ),
    "certify-lookup": Feature("certify lookup", HASHES, "pairs", *CERTIFY),
    "certify-matrix": Feature("certify `max-margin`", MATRIX, "pairs", *CERTIFY),
    "certify-pseudo-inverse": Feature(
        "certify `pseudo-inverse`",
        replace(BITS, pairs=20, width=400, method="pseudo-inverse"),
        "width",
        *CERTIFY,
    ),
    "certify-deep": Feature("certify `same`", NETWORK, "pairs", *CERTIFY),
    "certify-tolerance": Feature(
        "certify with a tolerance",
        MATRIX,
        "pairs",
        "certify {model} --tolerance 0.02",
        "bam.certify(tolerance=0.02)",
    ),
    "certify-variation": Feature(
        "certify 100 chips",
        MATRIX,
        "pairs",
        "certify {model} --variation 0.05 --chips 100",
        "bam.certify(variation=0.05, chips=100)",
    ),
    "evaluate-lookup": Feature("evaluate lookup", replace(HASHES, pairs=50), "pairs", *EVALUATE),
    "evaluate-text": Feature("evaluate text", replace(TEXT, pairs=200), "pairs", *EVALUATE),
    "evaluate-matrix": Feature("evaluate `max-margin`", MATRIX, "pairs", *EVALUATE),
    "evaluate-deep": Feature("evaluate `same`", NETWORK, "pairs", *EVALUATE),
    "add-lookup": Feature("add a pair to lookup", HASHES, "pairs", *ADD),
    "add-shifts": Feature("add a picture, with shifts", SHIFTED, "pairs", *ADD),
    "add-matrix": Feature("add a pair to `max-margin`", MATRIX, "pairs", *ADD),
    "remove-lookup": Feature("remove a pair from lookup", HASHES, "pairs", *REMOVE),
    "remove-shifts": Feature("remove a picture, with shifts", SHIFTED, "pairs", *REMOVE),
    "export-arrays": Feature(
        "export arrays", HEBBIAN, "width", "export {model} -o {out}", "bam.export(out)"
    ),
    "export-verilog": Feature(
        "export Verilog",
        HEBBIAN,
        "width",
        "export {model} -o {out} --format verilog",
        "bam.export(out, format='verilog')",
    ),
    "import": Feature(
        "import a network",
        NETWORK,
        "pairs",
        "import {a} {b} {weights} -o {out}",
        "robam.from_weights(dict(weights), a, b).save(out)",
    ),
    "load": Feature("load lookup", HASHES, "pairs", "info {model}", "robam.load(path)"),
    "save": Feature("save lookup", HASHES, "pairs", None, "bam.save(out)"),
    "compare": Feature(
        "compare two methods",
        BITS,
        "pairs",
        "compare {a} {b} --method exponential --method sra --seeds 1",
        "robam.compare(a, b, methods=['exponential', 'sra'], seeds=1)",
    ),
    "to-torch": Feature("`to_torch`", NETWORK, "pairs", None, "bam.to_torch()"),
}

MILLION = replace(HASHES, pairs=1_000_000, cues=1000, share=0.08)
MANY = replace(HASHES, pairs=100_000)
# Fewer than three numbers would be read as a side of one bit, and not as labels.
ONE_BY_ONE = (
    "memory = robam.BAM(**options).fit(a[:3], b[:3])\n"
    "for pair in range(3, len(a)): memory.add(a[pair : pair + 1], b[pair : pair + 1])"
)

# These have one size.
SCALE = {
    "scale-train": Feature("train lookup", MILLION, "", *TRAIN),
    "scale-recall": Feature("recall 1,000 cues", MILLION, "", *RECALL),
    "scale-add": Feature("add a pair", MANY, "", *ADD),
    "scale-remove": Feature("remove a pair", MANY, "", *REMOVE),
    "scale-adds": Feature(
        "add them one at a time", replace(HASHES, pairs=3000), "", None, ONE_BY_ONE
    ),
    "scale-certify": Feature("certify", MANY, "", *CERTIFY),
    "scale-evaluate": Feature("evaluate", replace(HASHES, pairs=10_000), "", *EVALUATE),
}
