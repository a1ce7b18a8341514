# JupyterHub with one read-only gpunb for all users. See docs/deployment.md.
# Add these lines to your hub's configuration; it keeps its own authenticator and spawner.

c = get_config()  # noqa: F821

install = "/opt/gpunb"  # where "GPUNB_HOME=/opt/gpunb gpunb setup" was run

# Copies the notebooks that the user lacks to ~/gpunb-notebooks, then becomes
# the hub's jupyterhub-singleuser, with the gpunb kernel as its default.
c.Spawner.cmd = [f"{install}/bin/gpunb", "lab", "--hub"]
c.Spawner.environment = {
    "GPUNB_HOME": install,
    # Without this line every user may use every GPU of the machine.
    # "GPUNB_DEVICE": "emu",
}
# A class that logs in at once starts many servers on the same cores.
c.Spawner.http_timeout = 120
