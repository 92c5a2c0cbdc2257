"""An evaluation as one HTML page that needs no network and no script."""

from atomunc_workflows.report.page import check_report_path, write_report

__all__ = ["check_report_path", "write_report"]
