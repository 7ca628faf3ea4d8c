"""--coding dna, and the files in which laboratories keep barcodes."""

import gzip
import itertools
from pathlib import Path

import pytest

FASTA = ">p1 first plate\nAACC\nggtt\n\n>p2\nCAGTCAGT\n>p3\nTTGGAACC\n"
FASTQ = "@r1 1:N:0\nAACCGGTA\n+\n@FFFFFFF\n@r2\ncagtNagt\n+r2\n>>>>>>>>\n"
SHEETS = {
    "first": "[Header],,,,\nAssay,kit,,,\n,,,,\n[Data],,,,\n"
    "Lane,Sample_ID,Sample_Name,I7_Index_ID,index\n"
    "1,p1,skin,D701,AACCGGTT\n1,p2,bone,D702,CAGTCAGT\n1,p3,lung,D703,TTGGAACC\n",
    "second": "[Header]\nFileFormatVersion,2\n\n[BCLConvert_Data]\nSample_ID,Index\n"
    "p1,AACCGGTT\np2,CAGTCAGT\np3,TTGGAACC\n\n[Cloud_Data]\nSample_ID,ProjectName\np1,trial\n",
}
DUAL = "Sample_ID,index,index2\nd1,AACCGGTT,GATCGATC\nd2,CAGTCAGT,TCAGCTGA\nd3,TTGGAACC,CTGAAGCT\n"


def train(robam, text, *options, **how):
    Path("codes").write_text(text)
    return robam("train", "codes", *options, "--coding", "dna", "-o", "m", **how)


def recalled(robam, cues, *options):
    results = robam.json("recall", "m", "--a", cues, *options)["results"]
    return [(r["label"], r["distance"]) for r in results]


@pytest.mark.parametrize("text", [FASTA, *SHEETS.values()], ids=["fasta", *SHEETS])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_barcodes_come_with_their_names(robam, text, end):
    train(robam, text.replace("\n", end))
    assert robam.json("certify", "m")["labels"] == ["p1", "p2", "p3"]
    Path("reads.gz").write_bytes(gzip.compress(FASTQ.replace("\n", end).encode()))
    assert recalled(robam, "reads.gz") == [("p1", 1), ("p2", 1)]
    assert [r["cue"] for r in robam.json("recall", "m", "--a", "reads.gz")["results"]] == [
        "r1",
        "r2",
    ]


@pytest.mark.parametrize("text", [FASTA, FASTQ, *SHEETS.values()])
@pytest.mark.parametrize("coding", [[], ["--coding", "text"]])
def test_other_codings_name_this_one(robam, text, coding):
    Path("codes").write_text(text)
    assert "--coding dna" in robam.error("train", "codes", *coding, "-o", "m")


def test_text_may_start_with_the_same_marks(robam):
    Path("a.txt").write_text("@alice\n@bob\n+carol\n>dave\n")
    assert robam.json("train", "a.txt", "--coding", "text", "-o", "m")["pairs"] == 4


def test_faults_are_named(robam):
    def fault(text, *options):
        return train(robam, text, *options, status=2).stderr

    assert "line 5" in fault(FASTQ[:-4])
    assert "line 6 has 3 cells" in fault(SHEETS["second"].replace("p1,A", "p1,,A"))
    assert "[Data]" in fault("[Header]\nAssay,kit\n")
    assert "is not DNA" in fault(FASTA.replace("CAGTC", "CARTC"))
    assert "--columns 2+3" in fault(DUAL)
    assert "Fill up the shorter" in fault(DUAL.replace("CAGTCAGT", "CAGTC"), "--columns", "2+3")
    assert "--distance places" in fault("AACCNN\nGGTTAA\n", "--distance", "edits")
    assert "exponential" in fault("AACC\nGGTTAA\n", "--method", "hebbian")


def test_dual_indexes_are_one_barcode(robam):
    train(robam, DUAL, "--columns", "index+index2")
    assert recalled(robam, "codes") == [("d1", 0), ("d2", 0), ("d3", 0)]
    assert recalled(robam, "AACCGGTT+GATCGATA,CAGTCAGTTCAGCTGA") == [("d1", 1), ("d2", 0)]
    hopped = robam.json("recall", "m", "--a", "AACCGGTT+TCAGCTGA")["results"][0]
    assert hopped["outcome"] == "no-match"


def test_each_index_must_name_the_sample(robam):
    samples = [("AAAA", "CCCC"), ("AAAA", "GGGT"), ("TTTG", "CCCC"), ("CGCC", "ATTA")]
    train(robam, "\n".join(map("+".join, samples)))
    found = robam.json("certify", "m")
    assert found["exact"]
    assert (found["from_a"]["flips"], found["from_a"]["lookup_flips"]) == ([1] * 4, [1, 1, 1, 3])
    indexes = ["".join(bases) for bases in itertools.product("ACGT", repeat=4)]
    reads = [(x, y) for x in indexes for y in ("ATTA", "ATTC", "ATCC", "CCCC", "GGGT")]
    Path("reads").write_text("\n".join(map("+".join, reads)))
    results = robam.json("recall", "m", "--a", "reads")["results"]

    def apart(x, y):
        return sum(p != q for p, q in zip(x, y, strict=True))

    for read, result in zip(reads, results, strict=True):
        near = [k for k, sample in enumerate(samples) if sum(map(apart, read, sample)) <= 1]
        assert [result["index"]] * result["guaranteed"] == near
        for part, own in enumerate(samples[result["index"]] if result["label"] else ()):
            others = {sample[part] for sample in samples} - {own}
            assert all(apart(read[part], own) < apart(read[part], x) for x in others)
    cue = robam.json("certify", "m", "--witness", "--pair", "#3")["witness"]["text"]
    assert recalled(robam, cue) == [(None, 2)]


def test_case_hides_no_duplicate(robam):
    assert "duplicates" in train(robam, "name,code\nt1,ACCGT\nt2,accgt\nt3,TTGCA\n").stdout
    assert robam.json("certify", "m")["duplicates"] == [[0, 1]]


@pytest.mark.parametrize("first", ["ACCGTNN", "ACCGT", "ANCGTAG"])
def test_an_n_or_a_prefix_collides(robam, first):
    table = f"name,code\nt1,{first}\nt2,ACCGTAG\nt3,TTGCAGC\n"
    assert "t1, t2. Each collides" in train(robam, table, status=3).stderr
    found = robam.json("certify", "m", "--witness")
    assert (found["from_a"]["closest_distance"], found["from_a"]["flips"]) == (0, [-1, -1, 2])
    assert (
        robam.json("recall", "m", "--a", found["witness"]["text"])["results"][0]["outcome"]
        == "ambiguous"
    )


def test_the_certificate_holds_for_every_read(robam):
    codes = ["AAAAA", "CCNCC", "GGGT", "TCTAN"]
    train(robam, "\n".join(codes))
    flips = robam.json("certify", "m")["from_a"]["flips"]
    assert flips == [1, 0, 1, 0]
    reads = ["".join(read) for size in (4, 5) for read in itertools.product("ACGTN", repeat=size)]
    Path("reads").write_text("\n".join(reads))
    results = robam.json("recall", "m", "--a", "reads")["results"]
    for read, result in zip(reads, results, strict=True):
        apart = [sum(p not in ("N", q) for p, q in zip(x, read + "?", strict=False)) for x in codes]
        within = [k for k in range(4) if apart[k] <= flips[k]]
        assert result["distance"] == min(apart)
        assert [result["index"]] * result["guaranteed"] == within
    for pair in range(4):
        cue = robam.json("certify", "m", "--witness", "--pair", f"#{pair}")["witness"]["text"]
        assert robam.json("recall", "m", "--a", cue)["results"][0]["index"] != pair


def test_a_lost_base_needs_edits(robam):
    train(robam, FASTA)
    assert recalled(robam, "AGTCAGT,CANNNNNN,CAGTCAGTAAAAAAAAAAAA") == [
        (None, 4),
        (None, 6),
        (None, 12),
    ]
    train(robam, FASTA, "--distance", "edits")
    assert recalled(robam, "AGTCAGT,cagtcagtt") == [("p2", 1), ("p2", 1)]


def test_an_edit_keeps_the_coding(robam):
    train(robam, FASTA, "--distance", "edits")
    Path("more").write_text(">p4\nggggccccaa\n")
    robam("add", "m", "more", "-o", "m")
    robam("remove", "m", "--pair", "p1", "-o", "m")
    assert recalled(robam, "gggccccaa,agtcagt") == [("p4", 1), ("p2", 1)]


def test_names_of_samples_stay_labels(robam):
    Path("samples.txt").write_text("skin\nbone\n")
    train(robam, "AACCGGTT\nCAGTCAGT\n", "samples.txt")
    assert recalled(robam, "cagtcagt") == [("bone", 0)]
