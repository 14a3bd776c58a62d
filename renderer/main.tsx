import './app/zod-without-eval.ts';
import './theme.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { startSession } from './api/sign-in.ts';
import { dropTypedOnNavigation } from './api/unsaved.ts';
import { App } from './app/app.tsx';
import { ignoreRepeatedPresses } from './app/repeated-presses.ts';

startSession();
ignoreRepeatedPresses();
dropTypedOnNavigation();

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
