const SHOWN_MILLIS = { good: 4000, bad: 12_000 };

/** Says for a moment how an action ended. */
export function toast(message, tone = 'good') {
  const note = document.createElement('div');
  note.className = `toast ${tone}`;
  note.textContent = message;
  document.getElementById('toasts').append(note);
  setTimeout(() => note.remove(), SHOWN_MILLIS[tone]);
}
