"""Runs one program in gem5: gem5.opt -d OUT simulate.py JOB.json

The job holds `isa`, `core`, `program`, `max_cycles`, a `machine` resolved for that core, and for
RISC-V the `instructions` library with `instruction_units`. rvmod writes it. A job that is `{}`
only asks what this gem5 can do. The answer goes to OUT/summary.json, and the program's output to
OUT/program.out and OUT/program.err.
"""

import json
import sys
from pathlib import Path
from typing import Any

import _m5.core
import m5
from m5 import objects
from m5.util.convert import toMemorySize
from units import Document, check_units, class_of_unit, minor_pool, o3_pool

CPU_CLASSES = {
    "riscv": {"minor": "RiscvMinorCPU", "o3": "RiscvO3CPU"},
    "x86": {"minor": "X86MinorCPU", "o3": "X86O3CPU"},
}
STATE_REGISTERS = 4
O3_WIDTHS = ("fetch", "decode", "rename", "dispatch", "issue", "wb", "commit", "squash")


def capabilities() -> Document:
    return {
        "version": _m5.core.gem5Version,
        "patched": hasattr(objects, "RvmodDecoder"),
        "isas": [
            isa
            for isa, cores in CPU_CLASSES.items()
            if all(hasattr(objects, name) for name in cores.values())
        ],
    }


def configure_minor(cpu: Any, job: Document) -> None:
    cpu.executeFuncUnits = minor_pool(job)
    minor = job["machine"]["minor"]
    cpu.decodeInputWidth = cpu.executeInputWidth = minor["width"]
    cpu.executeIssueLimit = cpu.executeCommitLimit = minor["width"]
    cpu.executeMaxAccessesInMemory = minor["accesses_in_flight"]
    cpu.executeLSQTransfersQueueSize = minor["accesses_in_flight"]
    cpu.executeLSQStoreBufferSize = minor["store_buffer_entries"]


def configure_o3(cpu: Any, job: Document) -> None:
    machine = job["machine"]
    o3 = machine["o3"]
    if hasattr(objects, "IQUnit"):  # gem5 25.1 moved the units into the issue queues
        cpu.instQueues = [objects.IQUnit(fuPool=o3_pool(job), numEntries=o3["issue_entries"])]
    else:
        cpu.fuPool = o3_pool(job)
        cpu.numIQEntries = o3["issue_entries"]
    for stage in O3_WIDTHS:
        setattr(cpu, f"{stage}Width", o3["width"])
    cpu.fetchBufferSize = machine["line_bytes"]
    cpu.numROBEntries = o3["reorder_entries"]
    cpu.LQEntries = o3["load_entries"]
    cpu.SQEntries = o3["store_entries"]
    cpu.LSQDepCheckShift = o3["ordering_bytes"].bit_length() - 1
    # The patch's state registers must not come out of the registers left for renaming.
    cpu.numPhysIntRegs = o3["integer_registers"] + (STATE_REGISTERS if job["isa"] == "riscv" else 0)


def make_predictor(shape: Document) -> Any:
    direction = objects.TournamentBP(
        localHistoryTableSize=shape["local_histories"],
        localPredictorSize=shape["local_counters"],
        globalPredictorSize=shape["global_counters"],
        choicePredictorSize=shape["choice_counters"],
    )
    predictor = direction
    if hasattr(objects, "ConditionalPredictor"):  # gem5 25.1 made it a part of the predictor
        predictor = objects.BranchPredictor(conditionalBranchPred=direction)
    predictor.btb = objects.SimpleBTB(numEntries=shape["target_entries"])
    predictor.ras = objects.ReturnAddrStack(numEntries=shape["return_entries"])
    for part in (direction, predictor, predictor.btb):
        if "instShiftAmt" in part._params:
            part.instShiftAmt = 2  # gem5 25.0 lowered the default to 0
    return predictor


def make_cpu(job: Document) -> Any:
    machine = job["machine"]
    cpu = getattr(objects, CPU_CLASSES[job["isa"]][job["core"]])()
    if job["core"] == "minor":
        configure_minor(cpu, job)
    else:
        configure_o3(cpu, job)
    cpu.branchPred = make_predictor(machine["predictor"])
    # A fixed name, because the stack's addresses depend on its length.
    cpu.workload = objects.Process(
        executable=job["program"],
        cmd=["program"],
        input="/dev/null",
        output="program.out",
        errout="program.err",
    )
    if job["isa"] == "riscv":
        classes = class_of_unit(job)
        type(cpu).ArchDecoder = objects.RvmodDecoder
        cpu.createThreads()
        cpu.isa[0].vlen = machine["vector"]["vlen"]
        cpu.decoder[0].library = job["instructions"]
        cpu.decoder[0].opClasses = [classes[unit] for unit in job["instruction_units"]]
    else:
        cpu.createThreads()
    cpu.createInterruptController()
    return cpu


def make_cache(shape: Document) -> Any:
    return objects.Cache(
        size=f"{shape['size_kib']}KiB",
        assoc=shape["ways"],
        tag_latency=shape["tag_latency"],
        data_latency=shape["data_latency"],
        response_latency=shape["response_latency"],
        mshrs=shape["mshrs"],
        tgts_per_mshr=shape["targets_per_mshr"],
    )


def make_channel(memory: Document, number: int) -> Any:
    bits = memory["channels"].bit_length() - 1
    low_bit = memory["interleave_bytes"].bit_length() - 1
    stripes = objects.AddrRange(
        0,
        size=toMemorySize(f"{memory['size_gib']}GiB"),
        masks=[1 << (low_bit + bit) for bit in range(bits)],
        intlvMatch=number,
    )
    return objects.MemCtrl(dram=objects.DDR4_2400_8x8(range=stripes))


def make_system(job: Document) -> Any:
    machine = job["machine"]
    memory = machine["memory"]
    system = objects.System(
        mem_mode="timing",
        mem_ranges=[objects.AddrRange(f"{memory['size_gib']}GiB")],
        cache_line_size=machine["line_bytes"],
        clk_domain=objects.SrcClockDomain(
            clock=f"{machine['clock_mhz']}MHz", voltage_domain=objects.VoltageDomain()
        ),
    )
    system.workload = objects.SEWorkload.init_compatible(job["program"])
    system.cpu = make_cpu(job)
    system.l1i, system.l1d = make_cache(machine["l1i"]), make_cache(machine["l1d"])
    system.l2 = make_cache(machine["l2"])
    system.l2bus, system.membus = objects.L2XBar(), objects.SystemXBar()
    system.channels = [make_channel(memory, number) for number in range(memory["channels"])]

    system.cpu.icache_port = system.l1i.cpu_side
    system.cpu.dcache_port = system.l1d.cpu_side
    system.l1i.mem_side = system.l2bus.cpu_side_ports
    system.l1d.mem_side = system.l2bus.cpu_side_ports
    system.l2.cpu_side = system.l2bus.mem_side_ports
    system.l2.mem_side = system.membus.cpu_side_ports
    system.system_port = system.membus.cpu_side_ports
    for channel in system.channels:
        channel.port = system.membus.mem_side_ports
    if job["isa"] == "x86":
        interrupts = system.cpu.interrupts[0]
        interrupts.pio = system.membus.mem_side_ports
        interrupts.int_requestor = system.membus.cpu_side_ports
        interrupts.int_responder = system.membus.mem_side_ports
    return system


def simulate(job: Document) -> Document:
    root = objects.Root(full_system=False, system=make_system(job))
    m5.instantiate()
    check_units(root.system.cpu, job)
    period = root.system.clk_domain.clock[0].getValue()
    marks = []
    while True:
        event = m5.simulate(job["max_cycles"] * period - m5.curTick())
        if event.getCause() != "m5_exit instruction encountered":
            break
        marks.append(root.system.cpu.totalInsts())
    exited = event.getCause() == "exiting with last active thread context"
    summary = {
        "exit_status": event.getCode() if exited else None,
        "cause": event.getCause(),
        "cycles": m5.curTick() // period,
        "instructions": root.system.cpu.totalInsts(),
        "marks": marks,
    }
    if "limit reached" in event.getCause() and _m5.core.TRACING_ON:
        # A script cannot read the program counter, so a short trace says where the program is.
        m5.trace.output("last.trace")
        m5.debug.flags["Exec"].enable()
        m5.simulate(2000 * period)
    return summary


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    summary = simulate(job) if job else capabilities()
    (Path(m5.options.outdir) / "summary.json").write_text(json.dumps(summary))


if __name__ == "__m5_main__":
    main()
