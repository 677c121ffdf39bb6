"""The WhatsApp channel, through Twilio: webhook → receiving → answering → delivery."""
