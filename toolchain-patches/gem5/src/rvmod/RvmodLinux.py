from m5.objects.RiscvSeWorkload import RiscvEmuLinux
from m5.params import Param


class RvmodLinux(RiscvEmuLinux):
    type = "RvmodLinux"
    cxx_class = "gem5::rvmod::Linux"
    cxx_header = "rvmod/linux.hh"

    library = Param.String("shared library that answers system calls")
    process = Param.String("file that describes the run to that library")
    output = Param.Int(1, "descriptor for the program's standard output")
    errors = Param.Int(2, "descriptor for its standard error")
    stopCode = Param.Int(256, "the exit event's code when a call stops the run; its cause says why")

    @classmethod
    def _is_compatible_with(cls, obj: object) -> bool:
        """Other scripts keep gem5's own system calls."""
        return False
