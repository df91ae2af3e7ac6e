import { App } from './app/App.js';
import { h, render } from './ui/view.js';

render(h(App), document.getElementById('app'));
