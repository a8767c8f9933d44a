"""The floating-point units of each core."""

from typing import Any

from m5 import objects

CLASSES_OF_UNIT = {
    "fadd": ["FloatAdd", "FloatCmp", "FloatCvt"],
    "fmul": ["FloatMult"],
    "fmadd": ["FloatMultAcc"],
    "fmisc": ["FloatMisc"],
    "fdiv": ["FloatDiv"],
    "fsqrt": ["FloatSqrt"],
}
# The operation class that shows each unit's delay.
CLASS_OF_UNIT = {unit: classes[0] for unit, classes in CLASSES_OF_UNIT.items()}


def for_minor(units: dict[str, Any]) -> list[Any]:
    simd = objects.MinorDefaultFloatSimdFU()
    names = [str(boxed.opClass) for boxed in simd.opClasses.opClasses]
    simd.opClasses = objects.minorMakeOpClassSet(
        [name for name in names if not any(name in each for each in CLASSES_OF_UNIT.values())]
    )
    described = [
        objects.MinorFU(
            opClasses=objects.minorMakeOpClassSet(classes),
            opLat=units[unit]["delay"],
            issueLat=units[unit]["interval"],
        )
        for unit, classes in CLASSES_OF_UNIT.items()
        for _ in range(units[unit]["count"])
    ]
    return [*described, simd]


def for_o3(units: dict[str, Any], period_ps: int) -> list[Any]:
    return [
        objects.FUDesc(
            count=units[unit]["count"],
            opList=[objects.OpDesc(opClass=name, opLat=units[unit]["delay"]) for name in classes],
            issueInterval=f"{units[unit]['interval'] * period_ps}ps",
        )
        for unit, classes in CLASSES_OF_UNIT.items()
    ]
