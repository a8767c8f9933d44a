"""Every workload. A grid that nothing assigns to another is the first's."""

from rvmod.workloads.kernels.workload import Kernels
from rvmod.workloads.programs.workload import Programs
from rvmod.workloads.protocol import Workload

WORKLOADS: tuple[type[Workload], ...] = (Kernels, Programs)
