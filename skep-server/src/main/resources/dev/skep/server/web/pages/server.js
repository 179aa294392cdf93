// Talks to skep serve.

export const server = { readOnly: true, skew: 0 };

export const now = () => Date.now() + server.skew;

export function setToken(token) {
  localStorage.setItem("token", token);
}

export async function send(method, path, body) {
  const reply = await fetch("api/" + path, {
    method,
    headers: { Authorization: "Bearer " + localStorage.getItem("token") },
    ...(body && { body: JSON.stringify(body) }),
    signal: AbortSignal.timeout(20_000),
  });
  if (!reply.ok) {
    throw Object.assign(new Error(await reply.text()), { status: reply.status });
  }
  return reply;
}

export const get = async (path) => (await send("GET", path)).json();

export const getAll = (...paths) => Promise.all(paths.map(get));

export const start = async (action, body) => (await send("POST", action, body)).json();

/** Reports on a task until it has ended. Its rows come along only when they have changed. */
export async function follow(id, report) {
  for (let version = -1; ; ) {
    const task = await get(`tasks/${id}?version=${version}`);
    version = task.version;
    report(task);
    if (!task.running) {
      return task;
    }
    await new Promise((resolve) => setTimeout(resolve, 600));
  }
}
