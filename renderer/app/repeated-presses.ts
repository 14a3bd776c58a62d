import { queryClient } from '../api/client.ts';

const CONTROL = 'button, a, [role=menuitem], [role=option], [role=tab]';
const MULTILINE_TEXT = 'textarea, [role=textbox][aria-multiline=true], .monaco-editor';

interface Press {
  event: Event;
  control: Element;
  /** A button that has turned from Run into Stop is another action. */
  action: string;
}

/**
 * Makes one gesture act once, anywhere in the window. The second click of a double click and the repeats of a held key
 * would land on whatever the first press has put there, so they are dropped. So is a press whose control is still
 * waiting for the host. Selecting text and stepping a number happen at `mousedown`, and go on working.
 */
export function ignoreRepeatedPresses(): void {
  const waiting = new Map<object, Press>();
  let latest: Press | undefined;

  queryClient.getMutationCache().subscribe(({ type, mutation }) => {
    if (!mutation) return;
    if (type === 'added' && latest && latest.event.eventPhase !== Event.NONE) waiting.set(mutation, latest);
    else if (type === 'removed' || ['success', 'error'].includes(mutation.state.status))
      waiting.delete(mutation);
  });

  function press(event: Event, keys = ''): void {
    if (!(event.target instanceof Element)) return;
    const control = event.target.closest(CONTROL) ?? event.target;
    const label = control.matches(CONTROL) ? (control.ariaLabel ?? control.textContent) : '';
    const action = [event.type, keys, label, control.ariaChecked].join();
    if (waiting.values().some((each) => each.control === control && each.action === action)) drop(event);
    else latest = { event, control, action };
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, repeat, ctrlKey, metaKey, shiftKey } = event;
    const isNewLine = isIn(event, MULTILINE_TEXT) && !ctrlKey && !metaKey;
    const activates = key === 'Enter' ? !isNewLine : key === ' ' && isIn(event, CONTROL);
    if (activates && repeat) drop(event);
    else if (key === 'Enter') press(event, [ctrlKey, metaKey, shiftKey].join());
  }

  const first = { capture: true };
  addEventListener('mousedown', (event) => event.detail > 1 && isIn(event, 'button') && drop(event), first);
  addEventListener('click', (event) => (event.detail > 1 ? drop(event) : press(event)), first);
  addEventListener('submit', press, first);
  addEventListener('keydown', onKeyDown, first);
}

function isIn({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Other listeners on the window still hear it: a prompt waits until the person's hands are still. */
function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}
