// Requests to the server. Each names the index's edition, because shapes get new numbers when it is updated.

let edition;

export function address(path, parameters = {}) {
  const given = Object.entries({ ...parameters, edition }).filter(([, value]) => value !== undefined && value !== "");
  return `api/${path}?${new URLSearchParams(given)}`;
}

export async function ask(path, parameters, options) {
  const response = await fetch(address(path, parameters), options).catch(() => {
    throw new Error("The server does not answer, or the file is past its limit.");
  });
  if (response.status === 409) location.replace(location.pathname);
  const isJson = response.headers.get("Content-Type")?.includes("json");
  if (!response.ok) throw new Error(isJson ? (await response.json()).detail : response.statusText);
  return isJson ? response.json() : response.arrayBuffer();
}

export async function connect() {
  const about = await ask("index");
  edition = about.edition;
  return about;
}

export const thumbnail = (id) => address(`shapes/${id}/thumbnail`);
