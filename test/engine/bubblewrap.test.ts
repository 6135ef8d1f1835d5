import { describeSandbox } from '../support/sandboxes';

describeSandbox('bubblewrap', () => ({ sandbox: { kind: 'bubblewrap' } }));
