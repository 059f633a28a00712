slack: clarify slack
discord: clarify discord
worker: clarify worker
