"""What must hold however unlost was installed."""

from harness import assert_survived, output_of, tally


def assert_protected_by_linking(user, consumer):
    assert "libwgpu_native" not in output_of("readelf", "--dynamic", consumer)
    assert_survived(user.run(consumer, env={"UNLOST_LOSE_AT": 5}), 1, tally())


def assert_every_command_works(user, command, program):
    assert_survived(user.run(command, "run", "--lose-every", "4", program), 2, tally())
    assert "Survived 3 of 3" in user.output_of(command, "check", program, "3")
    assert "guard: active" in user.output_of(command, "info")
