from tests.support.catalogs import bench

__all__ = ["bench"]
