// Calls to the server's public routes.

const KEY = "atomunc-api-key";

export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);

async function call(path, body, signal) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  try {
    if (hasKey()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(KEY)}`);
  } catch {
    throw new ApiError("unauthorized", "The key has characters that cannot be sent.");
  }
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, request).catch(() => {
    throw new ApiError("unavailable", "The server cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  // A proxy's error page is not our JSON.
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error?.code, error?.message ?? `The server answered ${response.status}.`);
}

export const getJson = async (path, signal) => (await call(path, undefined, signal)).json();
export const postJson = async (path, body, signal) => (await call(path, body, signal)).json();
export const depict = async (body, signal) => (await call("depict", body, signal)).text();
