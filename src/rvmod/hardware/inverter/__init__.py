"""The cox-rower inverter of hardware/inverter: its host, its simulation and its synthesis."""
