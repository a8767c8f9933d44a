"""The model's vector extension against Spike's, on random instructions."""

import random

import pytest
from support import run_c

from rvmod.errors import RunError

EIGHTHS = {"mf8": 1, "mf4": 2, "mf2": 4, "m1": 8, "m2": 16, "m4": 32, "m8": 64}


def spelled(names, *forms):
    return [f"{name}{form}" for name in names.split() for form in forms]


# d, a and b stand for three different register groups, and M for an optional mask.
VV, VX, VI, VU = ".vv d, a, b M", ".vx d, a, t1 M", ".vi d, a, SIGNED M", ".vi d, a, UNSIGNED M"
SINGLE = [
    *spelled("vadd vand vor vxor vmseq vmsne vmsleu vmsle", VV, VX, VI),
    *spelled("vsub vminu vmin vmaxu vmax vmsltu vmslt", VV, VX),
    *spelled("vmul vmulh vmulhu vmulhsu vdiv vdivu vrem vremu", VV, VX),
    *spelled("vrsub vmsgtu vmsgt", VX, VI),
    *spelled("vsll vsrl vsra vrgather", VV, VX, VU),
    *spelled("vmacc vnmsac vmadd vnmsub", VV, ".vx d, t1, a M"),
    *spelled("vadc vmadc vmerge", ".vvm d, a, b, v0", ".vxm d, a, t1, v0", ".vim d, a, SIGNED, v0"),
    *spelled("vsbc vmsbc", ".vvm d, a, b, v0", ".vxm d, a, t1, v0"),
    *spelled("vmadc vmsbc", ".vv d, a, b", ".vx d, a, t1"),
    *spelled("vmv", ".v.v d, a", ".v.x d, t1", ".v.i d, SIGNED", ".x.s t1, a", ".s.x d, t1"),
    *spelled("vmv1r vmv2r vmv4r vmv8r", ".v d, a"),
    *spelled("vredsum vredand vredor vredxor vredmin vredminu vredmax vredmaxu", ".vs d, a, b M"),
    *spelled("vmand vmandn vmor vmorn vmxor vmnand vmnor vmxnor", ".mm d, a, b"),
    *spelled("vslideup vslidedown", VX, VU, ".vx d, a, t2 M"),
    *spelled("vslide1up vslide1down", VX),
    *("vrgather.vx d, a, t2 M", "vslidedown.vx d, d, t2 M", "vadd.vv d, d, d M", "vid.v d M"),
    *("vcpop.m t1, a M", "vfirst.m t1, a M", "csrr t1, vl", "csrr t1, vtype", "csrr t1, vlenb"),
    *spelled("vleSEW vseSEW", ".v d, (t3) M"),
    *spelled("vlseSEW vsseSEW", ".v d, (t3), t4 M"),
    *spelled("vlm vsm vl1re16 vl4re64 vs2r vs8r", ".v d, (t3)"),
]
SINGLE += [
    f"vid.v b; vrsub.vi b, b, 9; vand.vi b, b, 15; vsll.vi b, b, 3; {name}eiSEW.v d, (t3), b M"
    for name in ("vlux", "vlox", "vsox")
]
DOUBLE = [
    *spelled("vwaddu vwadd vwsubu vwsub", VV, VX, ".wv d, a, b M", ".wx d, a, t1 M"),
    *spelled("vwmul vwmulu vwmulsu", VV, VX),
    *spelled("vwmacc vwmaccu vwmaccsu", VV, ".vx d, t1, a M"),
    *spelled("vnsrl vnsra", ".wv d, a, b M", ".wx d, a, t1 M", ".wi d, a, UNSIGNED M"),
    *spelled("vwredsum vwredsumu", ".vs d, a, b M"),
    *("vwmaccus.vx d, t1, a M", "vnsrl.wi d, d, UNSIGNED M", "vleDOUBLE.v d, (t3) M"),
]
# Each with the least element size and the most bits in a group of sources that it allows.
FORMS = [
    *((form, 8, 64) for form in SINGLE),
    *((form, 8, 32) for form in DOUBLE),
    *((f"v{k}ext.vf{n} d, a M", 8 * n, 64) for k in "zs" for n in (2, 4, 8)),
]


def random_case(generator, form, least_bits, most, vlen):
    bits = generator.choice([each for each in (8, 16, 32, 64) if least_bits <= each <= most])
    group = generator.choice(
        [name for name, size in EIGHTHS.items() if bits <= 8 * size <= 8 * most]
    )
    longest = vlen * EIGHTHS[group] // 8 // bits
    words = dict(zip("dab", generator.sample(["v8", "v16", "v24"], 3), strict=True))
    words |= {"SIGNED": generator.randrange(-16, 16), "UNSIGNED": generator.randrange(32)}
    words["M"] = generator.choice(["", ", v0.t"])
    parts = (
        form.replace("SEW", str(bits))
        .replace("DOUBLE", str(2 * bits))
        .replace(",", " ,")
        .replace(";", " ;")
    )
    edge = generator.choice([0, -1, 1 << bits - 1, generator.getrandbits(64)])
    return [
        *(
            f"lla t3, pool + {8 * generator.randrange(512)}; vl8re8.v v{n}, (t3)"
            for n in (0, 8, 16, 24)
        ),
        f"li t1, {generator.choice([longest, longest + 1, generator.randrange(longest + 1)])}",
        f"vsetvli t1, t1, e{bits}, {group}, tu, mu",
        f"li t1, {edge}; li t2, {generator.randrange(longest + 2)}",
        f"li t4, {generator.choice([-1, 0, 1, 3]) * bits // 8}",
        " ".join(str(words.get(each, each)) for each in parts.split()),
        f"lla t0, result; vs8r.v {words['d']}, (t0); sd t1, -8(t0); call note",
    ]


def program(vlen, rounds):
    generator = random.Random(vlen)
    forms = FORMS * rounds
    lines = [line for form in forms for line in random_case(generator, *form, vlen)]
    edges = [0, 2**64 - 1, 2**63, 0x8000_8000_8000_8080]
    pool = [generator.choice([*edges, *[generator.getrandbits(64)] * 6]) for _ in range(2048)]
    code = "\\n".join([".option push", ".option arch, +v", *lines, ".option pop"])
    return (
        forms,
        f"""
    uint64_t memory[] = {{{", ".join(f"{each}U" for each in pool)}}};
    uint64_t seen[1 + {vlen // 8}], digests[{len(forms) + 1}], *next = digests;
    __asm__(".set pool, memory + 4096; .set result, seen + 8");
    static uint64_t digest(const uint64_t *words, size_t count) {{
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++) sum = (sum ^ sum >> 29) * 0x9e3779b97f4a7c15 + words[i];
        return sum;
    }}
    void note(void) {{ *next++ = digest(seen, sizeof seen / 8); }}
    __attribute__((noinline)) void run(void) {{ __asm__ volatile("{code}" ::: "ra", "memory"); }}
    int main(void) {{
        run();
        *next = digest(memory, sizeof memory / 8);
        rvmod_write(digests, sizeof digests);
        return 0;
    }}""",
    )


@pytest.mark.parametrize(("vlen", "core"), [(128, "o3"), (256, "minor"), (1024, "o3")])
def test_every_instruction_computes_what_it_does_on_spike(open_engine, vlen, core):
    forms, source = program(vlen, rounds=3)
    ours, theirs = (
        run_c(open_engine(name), core, source, {"vector.vlen": vlen}).stdout
        for name in ("model", "spike")
    )
    named = enumerate([*forms, "memory"])
    assert [form for k, form in named if ours[8 * k : 8 * k + 8] != theirs[8 * k : 8 * k + 8]] == []
    assert len(ours) == 8 * len(forms) + 8


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("vfmacc.vv v2, v4, v6", "does not have the vector instruction vfmacc, 0xb2621157 at 0x"),
        ("vsaddu.vi v2, v4, 1", "does not have the vector instruction vsaddu"),
        ("vlseg2e32.v v2, (sp)", "does not have the vector instruction vlseg"),
        ("vadd.vv v1, v2, v4", "^illegal instruction 0x22200d7 at 0x"),
        ("vsetivli x0, 1, e64, m1, ta, ma; vwmul.vv v2, v4, v6", "^illegal instruction"),
        ("vle32.v v2, (x0)", "^bad address 0x0 in the load at 0x"),
    ],
)
def test_what_the_model_cannot_run_is_named_with_its_address(open_engine, line, message):
    code = f".option arch, +v; vsetivli x0, 4, e32, m2, ta, ma; {line}"
    with pytest.raises(RunError, match=message):
        run_c(open_engine("model"), "o3", f'int main(void) {{ __asm__ volatile("{code}"); }}')
