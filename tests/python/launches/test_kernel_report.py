"""What a KernelReport counts. The figures follow from a GPU's sectors of 32 bytes and its 32 banks."""

from html.parser import HTMLParser

import pytest

import cutwater as cw

pytestmark = pytest.mark.usefixtures("cpu")

SOURCE = """__global__ void copy(float* out, const float* in, int step) {
  const int t = threadIdx.x;
  float v = in[t * step];
  if (step > 100)
    v = in[7] + in[t];  // <script>alert("&amp;")</script>
  out[t] = v;
}
__global__ void unused(float* out) {
  out[0] = 1;
}
"""


def counts_of(source, *arguments, name="k", block=64):
    with cw.KernelReport() as report:
        cw.compile(source, name="k.cu").kernel(name)(*arguments, grid=1, block=block)
    return report, {line.line: line for line in report.lines()}


@pytest.mark.parametrize(("step", "sectors"), [(0, 1), (1, 4), (2, 8), (8, 32), (33, 32)])
def test_a_request_needs_a_sector_for_each_32_bytes_that_it_touches(step, sectors):
    _, lines = counts_of(SOURCE, cw.empty(64, cw.float32), cw.ones(4096, cw.float32), step, name="copy")
    assert (lines[3].runs, lines[3].global_requests, lines[3].sectors) == (2, 2, 2 * sectors)
    assert (lines[6].global_requests, lines[6].sectors) == (2, 8)


@pytest.mark.parametrize(
    ("ctype", "step", "conflicts"),
    [
        ("int", 1, 0),
        ("int", 0, 0),
        ("int", 2, 1),
        ("int", 32, 31),
        ("int", 33, 0),
        ("char", 1, 0),
        ("double", 1, 0),
        ("double", 2, 2),
    ],
)
def test_different_words_of_one_bank_conflict(ctype, step, conflicts):
    source = f"""__global__ void k(float* out, int step) {{
      __shared__ {ctype} s[1100];
      for (int i = threadIdx.x; i < 1100; i += 32) s[i] = i; __syncthreads();
      out[threadIdx.x] = s[threadIdx.x * step];
    }}"""
    _, lines = counts_of(source, cw.empty(32, cw.float32), step, block=32)
    assert (lines[4].shared_requests, lines[4].bank_conflicts, lines[3].bank_conflicts) == (1, conflicts, 0)


@pytest.mark.parametrize(("limit", "divergent"), [(32, 0), (40, 1)])
def test_a_branch_diverges_only_inside_a_warp(limit, divergent):
    source = "__global__ void k(float* out, int limit) {\n if (threadIdx.x < limit)\n out[threadIdx.x] = 1; }"
    _, lines = counts_of(source, cw.empty(64, cw.float32), limit)
    assert (lines[2].branches, lines[2].divergent_branches) == (2, divergent)


def test_coverage_lists_the_lines_and_kernels_that_never_ran():
    report, lines = counts_of(
        SOURCE, cw.empty(64, cw.float32), cw.ones(4096, cw.float32) + 1, 32, name="copy"
    )
    assert {line.file.rsplit("/", 1)[-1] for line in lines.values()} == {"k.cu"}
    records = report.lcov().splitlines()
    assert {"DA:3,2", "DA:5,0", "DA:6,2", "DA:9,0", f"LF:{len(lines)}", "end_of_record"} <= set(records)
    assert report.table().splitlines()[1].split() == ["k.cu:3", "2", "2", "32.0"]


def test_the_page_shows_the_source_as_text_and_needs_no_other_file():
    tags, text = set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.update([tag, *dict(attributes)])

        def handle_data(self, data):
            text.append(data.rstrip("\n"))

    report, _ = counts_of(SOURCE, cw.empty(64, cw.float32), cw.ones(64, cw.float32), 1, name="copy")
    Reader().feed(report.html())
    assert not tags & {"script", "src", "href"}
    assert set(SOURCE.splitlines()) <= set(text)
