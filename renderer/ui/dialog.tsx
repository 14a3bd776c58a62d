import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { Button } from './button.tsx';

const WIDTHS = { sm: 'max-w-md', md: 'max-w-xl', lg: 'max-w-3xl', xl: 'max-w-5xl' };

interface ModalProps extends ComponentProps<typeof Radix.Content> {
  onClose: () => void;
  size?: keyof typeof WIDTHS;
}

/** The bare panel over a dimmed page, open while it is rendered. It must hold a Radix `Dialog.Title`. */
export function Modal({ onClose, size = 'md', className, ...rest }: ModalProps) {
  // Radix gives the focus back only to a trigger of its own.
  const [opener] = useState(document.activeElement);
  // A double click on the button that opened it ends outside it.
  const isSecondClick = useRef(false);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay
          onMouseDown={({ detail }) => (isSecondClick.current = detail > 1)}
          className="fixed inset-0 z-50 flex items-start justify-center bg-scrim px-6 pt-[9vh] pb-[5vh]"
        >
          <Radix.Content
            aria-describedby={undefined}
            onPointerDownOutside={(event) => isSecondClick.current && event.preventDefault()}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (opener instanceof HTMLElement) opener.focus();
            }}
            className={clsx(
              'floating relative flex max-h-full w-full flex-col overflow-hidden rounded-xl outline-none',
              WIDTHS[size],
              className,
            )}
            {...rest}
          />
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps {
  /** Leave it out to show the dialog for as long as it is rendered. */
  open?: boolean;
  onClose: () => void;
  title: ReactNode;
  description?: ReactNode;
  size?: keyof typeof WIDTHS;
  staysOnOutsideClick?: boolean;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Dialog({
  open = true,
  onClose,
  title,
  description,
  size,
  staysOnOutsideClick,
  footer,
  children,
}: DialogProps) {
  if (!open) return null;
  return (
    <Modal
      onClose={onClose}
      size={size}
      onInteractOutside={(event) => staysOnOutsideClick && event.preventDefault()}
    >
      <div className="px-5 pt-4 pr-12 pb-3 wrap-anywhere">
        <Radix.Title className="text-base font-semibold">{title}</Radix.Title>
        {description && <div className="mt-0.5 text-soft">{description}</div>}
      </div>
      {children && <div className="relative min-h-0 overflow-auto px-5 pt-1 pb-5">{children}</div>}
      {footer && <div className="flex items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
      <Radix.Close
        aria-label="Close"
        className="absolute top-3.5 right-3.5 grid size-7 place-items-center rounded-md text-soft hover:bg-selected"
      >
        <X />
      </Radix.Close>
    </Modal>
  );
}

interface ConfirmDialogProps extends Omit<DialogProps, 'footer' | 'size'> {
  /** The verb on the button: "Remove". */
  action: string;
  danger?: boolean;
  busy?: boolean;
  onConfirm: () => void;
}

export function ConfirmDialog({ action, danger, busy, onConfirm, ...dialog }: ConfirmDialogProps) {
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button variant={danger ? 'danger' : 'primary'} busy={busy} onClick={onConfirm}>
        {action}
      </Button>
    </>
  );
  return <Dialog size="sm" footer={footer} {...dialog} />;
}
