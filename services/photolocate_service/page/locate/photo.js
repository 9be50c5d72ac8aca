// One of the user's photos: its answer, and what the user has made of that.

import { call } from "../api.js";

export class Photo {
  result = null;
  error = null;
  movedTo = null; // Where the user has put the pin.
  place = null; // The label, if the user has typed one.
  accepted = false;
  saving = false;
  savedAs = null; // The reference that was made of it.
  #preview = null;

  /** `changed` is called with the photo after each update. */
  constructor(file, changed) {
    this.file = file;
    this.changed = changed;
  }

  update(changes) {
    Object.assign(this, changes);
    this.changed(this);
  }

  get name() {
    return this.file.name;
  }

  get status() {
    return this.error ? "error" : (this.result?.status ?? "waiting");
  }

  get isUnreadable() {
    return [400, 413, 415].includes(this.error?.status);
  }

  get estimate() {
    return this.status === "located" ? { lat: this.result.lat, lon: this.result.lon } : null;
  }

  get position() {
    return this.movedTo ?? this.estimate;
  }

  get label() {
    return this.place ?? this.result?.place ?? "";
  }

  /** Whether the library holds it as it is now. */
  get isSaved() {
    const [saved, now] = [this.savedAs, this.position];
    return !!saved && saved.lat === now?.lat && saved.lon === now?.lon;
  }

  moveTo({ lat, lon }) {
    this.update({ movedTo: { lat: +lat.toFixed(7), lon: +lon.toFixed(7) }, accepted: false });
  }

  /** The photo as the service reads it: `{ jpeg, id, position }`. Browsers cannot show them all. */
  preview() {
    this.#preview ??= call("preview", { method: "POST", body: this.file }).then(
      async (response) => {
        const [lat, lon] = response.headers.get("X-Photo-Position")?.split(",").map(Number) ?? [];
        const position = lat === undefined ? null : { lat, lon };
        return { jpeg: await response.blob(), id: response.headers.get("X-Photo-Id"), position };
      },
    );
    this.#preview.catch(() => (this.#preview = null));
    return this.#preview;
  }

  /** For /v1/export. The estimate's radius, confidence and town say nothing of a moved pin. */
  get row() {
    const common = { photo: this.name, place: this.position && (this.label.trim() || null) };
    if (this.error) return { ...common, status: "error", error: this.error.message };
    if (this.movedTo) return { ...common, ...this.movedTo, status: "located", review: "moved" };
    return {
      ...this.result,
      ...common,
      matches: undefined,
      review: this.accepted ? "accepted" : null,
    };
  }
}
