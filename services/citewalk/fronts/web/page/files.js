// A user's file, as the server takes it.

const MOST_BYTES = 8 << 20;

export function upload(file) {
  return new Promise((resolve, reject) => {
    if (!file.size) throw new Error(`${file.name} is empty.`);
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 8 MiB. Split it.`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",").at(-1) });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}
