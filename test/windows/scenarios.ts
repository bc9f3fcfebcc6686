import './commands';
import './examples';
import './agents';
import './engine';
import './undo';
