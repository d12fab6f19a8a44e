// Draws the viewer's updates, and sends it the user's input. All of the interface is made by the server.

/**
 * @typedef {object} State
 * @property {[number, number]} size of the interface, in pixels
 * @property {[number, number, number, number]} picture its left, top, width and height
 * @property {string} title
 * @property {string} cursor
 * @property {[number, number] | null} caret where text is being typed
 */

/**
 * @typedef {object} Header
 * @property {number} tab
 * @property {number} videoBytes at the start of the payload; the rest holds the pixels of the boxes
 * @property {boolean} isKey
 * @property {[number, number]} pictureSize
 * @property {number} videoScale pixels of the picture to one of the video
 * @property {State} [state]
 * @property {[number, number, number, number, number][]} [boxes] each a layer, left, top, width and height
 * @property {boolean} [exact] whether the picture is now whole, with no loss
 * @property {{number: number, name: string}[]} [downloads]
 * @property {string[]} [copied]
 * @property {"quit" | "replaced"} [end]
 */

/** @typedef {{type: string} & Record<string, string | number | boolean>} UserEvent */

const RETRY_MILLISECONDS = 1000;
const SILENCE_MILLISECONDS = 10000; // the server sends something every two seconds
const TEXT_LIMIT = 1000;
const BUTTONS = [0, 2, 1]; // the server's left, right and middle
const H264 = { codec: "avc1.42E034", optimizeForLatency: true };

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const keyboard = /** @type {HTMLTextAreaElement} */ (element("keyboard"));
const [surface, picture] = ["interface", "picture"].map((
  id,
) => /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (element(id)).getContext("2d")));

/** @param {string} text */
function notify(text) {
  element("notice").textContent = text;
}

// Input. One message is under way at a time, which keeps events in order.

const link = { tab: 0, shown: 0, input: 0, isDue: false, isSending: false, abort: new AbortController() };
/** @type {UserEvent[]} */
let events = [];

async function flush() {
  link.isDue = true;
  if (link.isSending) return;
  link.isSending = true;
  while (link.isDue && link.tab) {
    const { tab, shown, abort } = link;
    const body = JSON.stringify({ tab, shown, input: ++link.input, events });
    events = [];
    link.isDue = false;
    await fetch("input", { method: "POST", body, signal: abort.signal }).catch(() => abort.abort());
  }
  link.isSending = false;
}

/** @param {UserEvent} event */
function send(event) {
  if (!link.tab) return;
  if (event.type === "move" && events.at(-1)?.type === "move") events.pop();
  events.push(event);
  flush();
}

/** @param {MouseEvent | KeyboardEvent} event */
const modifiers = (event) => ({ control: event.ctrlKey || event.metaKey, shift: event.shiftKey, alt: event.altKey });
/** @param {MouseEvent} event */
const place = (event) => ({ x: event.clientX * devicePixelRatio, y: event.clientY * devicePixelRatio });

function sendSize() {
  const [x, y] = [innerWidth, innerHeight].map((length) => Math.round(length * devicePixelRatio));
  send({ type: "size", x, y, amount: devicePixelRatio });
}

/** @param {MouseEvent} event */
function sendButton(event) {
  event.preventDefault();
  keyboard.focus();
  if (event.button >= BUTTONS.length) return;
  const down = event.type === "mousedown";
  send({ type: "button", button: BUTTONS[event.button], down, ...place(event), ...modifiers(event) });
}

/** @param {KeyboardEvent} event */
function sendKey(event) {
  if (event.isComposing) return;
  const name = /^[a-z]$/i.test(event.key)
    ? event.key.toUpperCase()
    : event.code.replace(/^(Key|Digit|Numpad)/, "").replace(/^Arrow(.*)/, "$1Arrow");
  const held = modifiers(event), down = event.type === "keydown";
  const isText = event.key.length === 1 && (!held.control || event.getModifierState("AltGraph"));
  if (held.control && name === "V") return; // the browser pastes into the text area
  if (!isText && name !== "F11" && name !== "F5") event.preventDefault();
  if (!event.repeat) send({ type: "key", text: name, down, ...held });
  if (down && event.metaKey) send({ type: "key", text: name, down: false }); // macOS reports no release
}

/** @param {Event} event */
function sendText(event) {
  const text = keyboard.value.slice(0, TEXT_LIMIT).toWellFormed();
  const isPasted = "inputType" in event && event.inputType === "insertFromPaste";
  if (text) send({ type: "text", text, ...isPasted && { control: false } }); // no field takes text while Ctrl is held
  keyboard.value = "";
}

/**
 * @param {FileSystemEntry | File} entry
 * @param {string} folder
 */
async function upload(entry, folder) {
  const name = `${folder}/${entry.name}`;
  if (entry.name.startsWith(".")) return;
  if ("isDirectory" in entry && entry.isDirectory) {
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    for (;;) {
      /** @type {FileSystemEntry[]} */
      const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (!children.length) return;
      for (const child of children) await upload(child, name);
    }
  }
  notify(`Uploading ${entry.name}...`);
  /** @type {File} */
  const body = entry instanceof File
    ? entry
    : await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
  const response = await fetch(`upload?name=${encodeURIComponent(name)}`, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
}

/** @param {DragEvent} event */
async function drop(event) {
  event.preventDefault();
  const items = [...event.dataTransfer?.items ?? []];
  const entries = items.flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []);
  const folder = new Date().toISOString().replace(/[:.]/g, "-");
  try {
    for (const entry of entries) await upload(entry, folder);
    events.push(...entries.map(({ name }) => ({ type: "drop", text: `${folder}/${name}`, ...place(event) })));
    flush();
    notify("");
  } catch (error) {
    notify(`The upload failed. ${error instanceof Error ? error.message : ""}`);
    addEventListener("mousedown", () => notify(""), { once: true });
  }
}

addEventListener("resize", sendSize);
addEventListener("blur", () => send({ type: "blur" }));
addEventListener("mousemove", (event) => send({ type: "move", ...place(event), ...modifiers(event) }));
addEventListener("mousedown", sendButton);
addEventListener("mouseup", sendButton);
addEventListener("keydown", sendKey);
addEventListener("keyup", sendKey);
addEventListener("input", (event) => event.isComposing || sendText(event));
addEventListener("compositionend", sendText);
addEventListener("drop", drop);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("wheel", (event) => {
  event.preventDefault();
  send({ type: "wheel", amount: -event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3) });
}, { passive: false });

// Output.

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/**
 * @param {HTMLElement} target
 * @param {number[]} box its left and top, and maybe its width and height, in the screen's pixels
 */
function position(target, box) {
  const [left, top, width, height] = box.map((length) => `${length / devicePixelRatio}px`);
  Object.assign(target.style, { left, top, width, height });
}

/** Shows each frame when it has been decoded, unless the exact picture has begun to arrive by then. */
class Video {
  /** @type {Header[]} of the frames that the decoder holds */
  #headers = [];
  #staleCount = 0;
  #decoder = new VideoDecoder({ output: (frame) => this.#show(frame), error: () => link.abort.abort() });

  /** @param {VideoFrame} frame */
  #show(frame) {
    const { pictureSize, videoScale } = /** @type {Header} */ (this.#headers.shift());
    if (--this.#staleCount < 0) {
      resize(picture.canvas, ...pictureSize);
      picture.drawImage(frame, 0, 0, frame.displayWidth * videoScale, frame.displayHeight * videoScale);
    }
    frame.close();
  }

  /**
   * @param {Header} header
   * @param {Uint8Array} data
   */
  async add(header, data) {
    const decoder = this.#decoder;
    if (decoder.decodeQueueSize) await new Promise((resolve) => decoder.ondequeue = resolve);
    if (header.isKey) decoder.configure(H264);
    this.#headers.push(header);
    decoder.decode(new EncodedVideoChunk({ type: header.isKey ? "key" : "delta", timestamp: link.shown, data }));
  }

  skipHeldFrames() {
    this.#staleCount = this.#headers.length;
  }

  close() {
    if (this.#decoder.state !== "closed") this.#decoder.close();
  }
}

/** @param {Uint8Array<ArrayBuffer>} data the deflated differences from pixel to pixel */
async function decodePixels(data) {
  const stream = new Blob([data]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  for (let i = 4; i < bytes.length; i++) bytes[i] += bytes[i - 4];
  return bytes.buffer;
}

/**
 * @param {Header} header
 * @param {Uint8Array<ArrayBuffer>} payload
 * @param {Video} video
 */
async function draw(header, payload, video) {
  const { state, boxes = [] } = header;
  if (!state) return;
  if (header.videoBytes) await video.add(header, payload.subarray(0, header.videoBytes));
  const pixels = boxes.length ? await decodePixels(payload.subarray(header.videoBytes)) : new ArrayBuffer(0);
  if (boxes.some(([layer]) => layer)) {
    video.skipHeldFrames();
    resize(picture.canvas, ...header.pictureSize);
  }
  resize(surface.canvas, ...state.size);
  let offset = 0;
  for (const [layer, left, top, width, height] of boxes) {
    const data = new Uint8ClampedArray(pixels, offset, 4 * width * height);
    (layer ? picture : surface).putImageData(new ImageData(data, width, height), left, top);
    offset += data.length;
  }
  position(surface.canvas, [0, 0, ...state.size]);
  position(picture.canvas, state.picture);
  if (state.caret) position(keyboard, state.caret);
  picture.canvas.dataset.exact = String(header.exact);
  surface.canvas.style.cursor = state.cursor;
  document.title = state.title;
  for (const text of header.copied ?? []) navigator.clipboard.writeText(text).catch(console.warn);
  for (const { number, name } of header.downloads ?? []) {
    Object.assign(document.createElement("a"), { href: `download?number=${number}`, download: name }).click();
  }
}

/**
 * Gives a function that reads so many bytes.
 * @param {ReadableStream<Uint8Array>} stream
 */
function byteReader(stream) {
  const reader = stream.getReader();
  /** @type {Uint8Array} */
  let rest = new Uint8Array();
  return async (/** @type {number} */ count) => {
    const bytes = new Uint8Array(count);
    for (let filled = 0; filled < count;) {
      if (!rest.length) {
        const watchdog = setTimeout(() => link.abort.abort(), SILENCE_MILLISECONDS);
        const { value } = await reader.read().finally(() => clearTimeout(watchdog));
        if (!value) throw new Error("The stream was cut short.");
        rest = value;
      }
      const piece = rest.subarray(0, count - filled);
      bytes.set(piece, filled);
      filled += piece.length;
      rest = rest.subarray(piece.length);
    }
    return bytes;
  };
}

/** Follows one stream of updates, and says why it ended. */
async function follow() {
  const response = await fetch("stream", { method: "POST", signal: link.abort.signal });
  if (response.status === 401) return "quit"; // another run has the port
  if (!response.ok || !response.body) throw new Error(await response.text());
  const read = byteReader(response.body), video = new Video();
  link.abort.signal.addEventListener("abort", () => video.close());
  for (link.shown = 0;;) {
    const [headerSize, payloadSize] = new Uint32Array((await read(8)).buffer);
    /** @type {Header} */
    const header = JSON.parse(new TextDecoder().decode(await read(headerSize)));
    if (header.end) return header.end;
    await draw(header, await read(payloadSize), video);
    link.tab = header.tab;
    if (link.shown++ === 0) {
      notify("");
      sendSize();
    } else {
      flush();
    }
  }
}

history.replaceState(null, "", location.pathname); // the cookie has the token now
while (true) {
  if (!("VideoDecoder" in globalThis) || !(await VideoDecoder.isConfigSupported(H264)).supported) {
    notify("The viewer needs a browser that decodes H.264 through WebCodecs.");
    break;
  }
  link.abort = new AbortController();
  const end = await follow().catch(console.warn);
  link.abort.abort();
  link.tab = 0;
  if (end === "quit") {
    notify("The viewer has ended.");
    break;
  } else if (end === "replaced") {
    notify("The viewer is open in another tab. Click to carry on here.");
    await new Promise((resolve) => addEventListener("click", resolve, { once: true }));
  } else {
    notify("The link is broken, and nothing is lost. Connecting again...");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}
