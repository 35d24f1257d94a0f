"""Download a published model from the Hugging Face Hub."""

from pathlib import Path

lazy import huggingface_hub as hub
lazy from huggingface_hub import errors

from tagferry.errors import DownloadError, require_extra

HUB_PREFIX = "hf://"

_MODEL_PATTERN = "*.model"


def download_hub_model(name: str) -> Path:
    """Return the cached path of `hf://[TYPE/]OWNER/REPOSITORY[@REVISION][/PATH]`.

    Without a path, the repository must contain exactly one `.model` file. The token, cache and
    endpoint are those that huggingface_hub is configured with.
    """
    with require_extra("hub"):
        parse_uri = hub.parse_hf_uri
    try:
        uri = parse_uri(name)
    except errors.HfUriError as error:
        raise DownloadError(f"{error} Write it like {HUB_PREFIX}owner/repository.") from None
    if not uri.is_repo:
        raise DownloadError(f"{name} is a bucket. Name a repository, or download the file first.")
    try:
        if uri.path_in_repo:
            path = hub.hf_hub_download(
                uri.id, uri.path_in_repo, repo_type=uri.type, revision=uri.revision
            )
            return Path(path)
        directory = hub.snapshot_download(
            uri.id, repo_type=uri.type, revision=uri.revision, allow_patterns=_MODEL_PATTERN
        )
    except Exception as error:  # The errors of the library and its HTTP client share no base.
        raise DownloadError(f"{name}: {_describe_error(error)}") from error
    return _find_model(Path(directory), name)


def _describe_error(error: Exception) -> str:
    match error:
        case errors.RepositoryNotFoundError():
            return "the repository does not exist, or it needs a token. Check it, or set HF_TOKEN."
        case errors.RevisionNotFoundError():
            return "the repository has no such revision. Check the part after the @."
        case errors.RemoteEntryNotFoundError():
            return "the repository has no such file. Check the path."
        case errors.LocalEntryNotFoundError():
            return "the Hub is unreachable, and the model is not cached. Check the connection."
    return f"the download failed ({str(error).strip().partition('\n')[0]}). Try again later."


def _find_model(directory: Path, name: str) -> Path:
    paths = sorted(directory.rglob(_MODEL_PATTERN))
    if len(paths) == 1:
        return paths[0]
    found = ", ".join(path.relative_to(directory).as_posix() for path in paths) or "none"
    raise DownloadError(
        f"{name}: expected one {_MODEL_PATTERN} file in the repository, but found {found}. "
        f"Name the file, as in {name.rstrip('/')}/FILE."
    )
