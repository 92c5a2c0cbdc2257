"""The page at `/`. Its files reveal no model, so they need no key; the calls they make do."""

from importlib.resources import files

from fastapi import APIRouter, HTTPException, Response

FOLDER = files("atomunc_service") / "page_files"
# Not left to mimetypes, whose answers come from the host: browsers refuse a mistyped module.
MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
HEADERS = {
    # Inline styles are allowed because RDKit's drawings use them. Inline scripts are not.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    # After an upgrade, a browser must not mix cached modules with new ones.
    "Cache-Control": "no-cache",
}
CONTENTS = {
    file.name: (file.read_bytes(), media_type)
    for file in FOLDER.iterdir()
    if (media_type := MEDIA_TYPES.get(file.name.rpartition(".")[2]))
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page() -> Response:
    return await page_file("index.html")


@router.get("/page/{name}")
async def page_file(name: str) -> Response:
    if name not in CONTENTS:
        raise HTTPException(404)
    content, media_type = CONTENTS[name]
    return Response(content, media_type=media_type, headers=HEADERS)
