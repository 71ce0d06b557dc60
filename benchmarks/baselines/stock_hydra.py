"""Hydra's own multirun over deeplo's config, with a job that does nothing."""

import hydra


@hydra.main(config_path="pkg://deeplo.conf", config_name="config", version_base="1.3")
def main(config: object) -> None:
    pass


if __name__ == "__main__":
    main()
