import shutil

ENDINGS = {"zip": ".zip", "tar": ".tar", "gztar": ".tar.gz", "xztar": ".tar.xz"}


def pack(path, kind="gztar", name=None, with_folder=True):
    """Replaces a file or folder by an archive of it."""
    base = path.with_name(name or path.name)
    where = (path.parent, path.name) if with_folder else (path, ".")
    archive = shutil.make_archive(str(base), kind, *where)
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    return type(path)(archive)
