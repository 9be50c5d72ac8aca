// Getting photos answered: a few at once, and more than that through the queue.

import { finished, json, submit } from "../api.js";

const FEW = 4;
const UPLOADS_AT_ONCE = 2; // A browser opens six connections, and pictures need some of them.

export async function locateAll(photos, signal) {
  const waiting = photos.values();
  let collecting = Promise.resolve();

  async function settle(photo, work) {
    try {
      await work();
    } catch (error) {
      if (!signal.aborted) photo.update({ error });
    }
  }

  async function send(photo) {
    const [body, options] = [photo.file, { query: { name: photo.name }, signal }];
    if (photos.length <= FEW) {
      photo.update({ result: await json("locate", { ...options, method: "POST", body }) });
      return;
    }
    const job = await submit("jobs", body, options);
    const collect = async () => photo.update({ result: await finished(job, signal) });
    collecting = collecting.then(() => settle(photo, collect));
  }

  const lane = async () => {
    for (const photo of waiting) await settle(photo, () => send(photo));
  };
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, lane));
  await collecting;
}
